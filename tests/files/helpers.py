import io

import openpyxl

from autocomplete_app.models import Title


def stored(*fields):
    """Every title's values in the order of their ids: tuples, or bare values for one field."""
    fields = fields or ("title",)
    return list(Title.objects.order_by("pk").values_list(*fields, flat=len(fields) == 1))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()
