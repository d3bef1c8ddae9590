"""The search page and the JSON API: a thin layer over `Engine`, served by aiohttp."""
