from playwright.sync_api import expect

from autocomplete_app.models import Title


def test_docs_page_tries_a_route_with_only_our_own_files(page, live_server):
    Title.objects.create(title="Interstellar")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    policy = page.goto("/api/v1/docs/").headers["content-security-policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy
    page.get_by_text("Suggest titles for typed text").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Interstellar")
    assert all(url.startswith(live_server.url) for url in fetched)
