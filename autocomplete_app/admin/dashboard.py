"""Put the desk on admin's first page, wherever the app stands in `INSTALLED_APPS`.

A site with an index template of its own keeps it, and finds the desk on the app's page.
"""

from django.contrib import admin

if not admin.site.index_template:
    admin.site.index_template = "admin/autocomplete_app/desk/index.html"
