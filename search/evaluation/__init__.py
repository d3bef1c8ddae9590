"""Measures rankings on judged queries."""
