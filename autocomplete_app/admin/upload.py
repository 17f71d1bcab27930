"""Import a file from the title list, with a preview, and export the selected titles."""

import io
import logging
import tempfile
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.db.models import QuerySet
from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from .. import files
from ..conf import MAX_UPLOAD_BYTES
from ..db import non_atomic_requests
from ..files.changes import Report
from ..files.export import lines_of
from ..files.merging import MAX_QUEUED
from ..files.summary import Reading
from ..files.turns import Interrupted
from ..models import Collection, Title, Upload
from .base import may
from .switcher import ALL, has_several, preferred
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
        view = non_atomic_requests(self.admin_site.admin_view(self.upload_view))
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
    def upload_view(self, request: HttpRequest) -> HttpResponseBase:
        if not self.has_upload_permission(request):
            raise PermissionDenied
        length = str(request.META.get("CONTENT_LENGTH"))
        if length.isdecimal() and int(length) > _MAX_BODY:
            messages.error(request, too_large())
            return self._page(request, self._form(request), status=413)
        return csrf_protect(self._upload)(request)

    def _form(self, request: HttpRequest, *data: Any) -> UploadForm:
        may_replace = self.has_delete_permission(request)
        return UploadForm(
            *data,
            owner=request.user.pk,
            may_replace=may_replace,
            may_create=may(request, "add_collection"),
            collection=preferred(request).replace(ALL, ""),
        )

    def _upload(self, request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST":
            return self._page(request, self._form(request))
        form = self._form(request, request.POST, request.FILES)
        if not form.is_valid() or not (upload := form.upload):
            return self._page(request, form)
        if upload.outcome:
            return self._done(request, upload, is_repeat=True)
        try:
            return self._run(request, form, upload)
        except files.BadFile as error:
            form.refuse(error)
            return self._page(request, form)
        except Interrupted as error:
            messages.warning(request, str(error))
            return self._to_list(request)
        except OperationalError:  # Most likely another import holds the lock.
            logger.exception("An upload could not be imported.")
            form.add_error(None, _("The database is busy or out of reach. Try again."))
            form.offer(Reading())
            return self._page(request, form, status=503)

    def _run(self, request: HttpRequest, form: UploadForm, upload: Upload) -> HttpResponseBase:
        """Import only what was previewed. Anything else gets a preview of its own."""
        options, _mark, plan = request.POST.get("confirm", "").partition("_")
        is_confirmed = options == form.fingerprint

        def run(report: Report, *, dry_run: bool) -> files.Summary:
            def approve(summary: files.Summary) -> None:
                _require_rights(request, summary)
                if not dry_run:
                    # In the import's transaction, so that of two requests only one gets here.
                    waiting = Upload.objects.filter(pk=upload.pk, outcome="")
                    done = {"outcome": summary.outcome(), "content": b""}
                    if report.digest != plan or not waiting.update(**done):
                        raise _NotAsPreviewed

            return files.import_titles(
                io.BytesIO(upload.content),
                replace(form.options, dry_run=dry_run),
                name=upload.name,
                user=request.user,
                report=report.add,
                approve=approve,
            )

        if "download" in request.POST:
            text = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115
            run(Report(text), dry_run=True)
            text.seek(0)
            return FileResponse(text.detach(), as_attachment=True, filename="changes.csv")
        if is_confirmed:
            try:
                summary = run(Report(), dry_run=False)
            except _NotAsPreviewed:
                if done := Upload.objects.filter(pk=upload.pk, outcome__gt="").first():
                    return self._done(request, done, is_repeat=True)
            else:
                upload.outcome = summary.outcome()
                return self._done(request, upload, is_large=summary.changed > MAX_QUEUED)
        if options:
            cause = (
                _("The titles have changed since the preview.")
                if is_confirmed
                else _("The file or an option has changed since the preview.")
            )
            messages.warning(
                request, f"{cause} {_('Nothing was imported. This is a new preview.')}"
            )
        summary = run(report := Report(), dry_run=True)
        if "source" in summary.columns and form.drop_remembered_scale():
            summary = run(report := Report(), dry_run=True)
        form.offer(summary.reading)
        return self._page(request, form, summary=summary, report=report)

    def _done(
        self,
        request: HttpRequest,
        upload: Upload,
        *,
        is_large: bool = False,
        is_repeat: bool = False,
    ) -> HttpResponse:
        # After a double click, the browser may or may not have kept the first answer's message.
        if not (is_repeat and messages.get_messages(request)):
            text = _("Imported %(name)s: %(outcome)s") % {
                "name": upload.name,
                "outcome": upload.outcome,
            }
            if is_large:
                text += " " + _("Suggestions follow once the worker has rebuilt the index.")
            messages.success(request, text)
        return self._to_list(request)

    def _to_list(self, request: HttpRequest) -> HttpResponse:
        """A file's rows may name any collection, unless the form named one."""
        address = reverse(f"{self.admin_site.name}:autocomplete_app_title_changelist")
        name = (request.POST.get("new_collection") or request.POST.get("collection", "")).strip()
        shown = name if name and Collection.objects.filter(name=name).exists() else ALL
        return redirect(f"{address}?collection={shown}" if has_several() else address)

    def _page(
        self, request: HttpRequest, form: UploadForm, status: int = 200, **preview: object
    ) -> HttpResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": _("Import titles"),
            "opts": self.opts,
            "form": form,
            **preview,
        }
        request.current_app = self.admin_site.name
        template = "admin/autocomplete_app/title/upload.html"
        return TemplateResponse(request, template, context, status=status)


class _NotAsPreviewed(Exception):
    pass


def _require_rights(request: HttpRequest, summary: files.Summary) -> None:
    if summary.new_collections and not may(request, "add_collection"):
        cause = _("There is no collection “%s”, and your account may not add one.")
        raise files.BadFile(cause % min(summary.new_collections))
    for count, permission in ((summary.pins, "add_pin"), (summary.exceptions, "add_blockrule")):
        if count and not may(request, permission):
            raise files.BadFile(_("This export has pins or exceptions, which you may not add."))
