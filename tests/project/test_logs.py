import logging

from project.logs import PlainFormatter


def test_an_exception_is_logged_with_its_stack_and_without_its_message():
    typed = "xyzzy"
    try:
        int(typed)
    except ValueError as error:
        trace = (type(error), error, error.__traceback__)
    record = logging.LogRecord("django.request", 40, "", 0, "Error: %s", (f"/{typed}",), trace)
    line = PlainFormatter().format(record)
    assert "ValueError" in line and "int(typed)" in line and "xyzzy" not in line
