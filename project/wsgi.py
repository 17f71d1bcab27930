import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")
_django = get_wsgi_application()

# These need Django to be set up.
from autocomplete_app.api.fastlane import fast_lane  # noqa: E402

from .bulkhead import Bulkhead  # noqa: E402

application = Bulkhead(fast_lane(_django))
gc.freeze()  # Or each full collection would walk all of Django, while requests wait.
# Only young objects are collected as a rule. What a process remembers is large, and has no cycles.
gc.set_threshold(700, 10, 10_000)
