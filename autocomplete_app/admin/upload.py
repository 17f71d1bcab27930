"""Import a file from the title list, with a preview, and export the selected titles."""

import io
import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from .. import files
from ..conf import MAX_UPLOAD_BYTES
from ..files.export import lines_of
from ..files.merging import MAX_QUEUED
from ..models import Title
from ..models.title import OWNER_FIELDS
from .upload_form import UploadForm, too_large

if TYPE_CHECKING:
    _Base = admin.ModelAdmin[Title]
else:
    _Base = admin.ModelAdmin

logger = logging.getLogger(__name__)

# Room for the form's other fields.
_MAX_BODY = MAX_UPLOAD_BYTES + 64 * 1024


class UploadMixin(_Base):
    def has_upload_permission(self, request: HttpRequest) -> bool:
        return self.has_add_permission(request) and self.has_change_permission(request)

    def get_urls(self) -> list[URLPattern]:
        # A transaction around the request would hold SQLite's write lock while the file is read.
        view = transaction.non_atomic_requests(self.admin_site.admin_view(self.upload_view))
        return [path("upload/", view, name="autocomplete_app_title_upload"), *super().get_urls()]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        context = {"may_upload": self.has_upload_permission(request), **(extra_context or {})}
        return super().changelist_view(request, context)

    @admin.action(description=gettext_lazy("Export selected titles"), permissions=["view"])
    def export_selected(
        self, request: HttpRequest, titles: QuerySet[Title]
    ) -> StreamingHttpResponse:
        return StreamingHttpResponse(
            (line.encode() for line in lines_of(titles)),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": 'attachment; filename="titles.csv"'},
        )

    # Checking the CSRF token reads the whole body, so it is done after the size is known.
    @method_decorator(csrf_exempt)
    def upload_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_upload_permission(request):
            raise PermissionDenied
        length = str(request.META.get("CONTENT_LENGTH"))
        if length.isdecimal() and int(length) > _MAX_BODY:
            messages.error(request, too_large())
            return self._page(request, self._form(request), status=413)
        return csrf_protect(self._upload)(request)

    def _form(self, request: HttpRequest, *data: Any) -> UploadForm:
        may_replace = self.has_delete_permission(request)
        return UploadForm(*data, owner=request.user.pk, may_replace=may_replace)

    def _upload(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return self._page(request, self._form(request))
        form = self._form(request, request.POST, request.FILES)
        if not form.is_valid() or not (upload := form.upload):
            return self._page(request, form)
        # Only what was previewed is imported. Another file or option gets a preview of its own.
        confirmed = request.POST.get("confirm") == form.fingerprint
        options = replace(form.options, dry_run=not confirmed)
        try:
            summary = files.import_titles(
                io.BytesIO(upload.content), options, name=upload.name, user=request.user
            )
        except files.BadFile as error:
            form.refuse(error)
            return self._page(request, form)
        except OperationalError:  # Most likely another import holds the lock.
            logger.exception("An upload could not be imported.")
            form.add_error(None, _("The database is busy or out of reach. Try again."))
            return self._page(request, form, status=503)
        if not confirmed:
            return self._page(request, form, summary)
        upload.delete()
        facts = {"name": upload.name, "outcome": summary.outcome()}
        messages.success(request, _("Imported %(name)s: %(outcome)s") % facts)
        if summary.changed > MAX_QUEUED:
            messages.info(request, _("Suggestions follow once the worker has rebuilt the index."))
        return redirect(f"{self.admin_site.name}:autocomplete_app_title_changelist")

    def _page(
        self,
        request: HttpRequest,
        form: UploadForm,
        summary: files.Summary | None = None,
        status: int = 200,
    ) -> HttpResponse:
        sample = summary.sample if summary else []
        fields = [name for name in OWNER_FIELDS if any(name in row for row in sample)]
        context = {
            **self.admin_site.each_context(request),
            "title": _("Import titles"),
            "opts": self.opts,
            "form": form,
            "summary": summary,
            "headings": [self.opts.get_field(name).verbose_name for name in fields],  # type: ignore[union-attr]
            "rows": [[_shown(row.get(name, "")) for name in fields] for row in sample],
        }
        request.current_app = self.admin_site.name
        template = "admin/autocomplete_app/title/upload.html"
        return TemplateResponse(request, template, context, status=status)


def _shown(value: object) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
