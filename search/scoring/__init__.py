"""From terms to ranked pages."""
