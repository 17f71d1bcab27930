"""The bundled site. A wheel installs it as `autocomplete_site`, so it never spells its own name."""
