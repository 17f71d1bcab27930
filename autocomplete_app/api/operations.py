"""For load balancers and Prometheus."""

from django.http import HttpResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from ..conf import conf
from ..operations import metrics
from ..operations.health import health
from .base import IsolatedView


class HealthView(IsolatedView):
    def get(self, request: Request) -> Response:
        now = health()
        body = {"status": now.status, "redis": now.redis, "sql": now.sql}
        if now.local is not None:
            body["local"] = now.local
        if now.healing:
            body["healing"] = True
        return Response(body, status=503 if now.status == "down" else 200)


class MetricsView(IsolatedView):
    def get(self, request: Request) -> HttpResponse:
        if not conf.METRICS_TOKEN:
            raise exceptions.NotFound
        given = request.headers.get("Authorization", "")
        if not constant_time_compare(given, f"Bearer {conf.METRICS_TOKEN}"):
            raise exceptions.NotAuthenticated
        kind = "text/plain; version=0.0.4; charset=utf-8"
        return HttpResponse(metrics.exposition(), content_type=kind)

    def get_authenticate_header(self, request: Request) -> str:
        return "Bearer"


urlpatterns = [
    path("health/", HealthView.as_view(), name="health"),
    path("metrics", MetricsView.as_view(), name="metrics"),
]
