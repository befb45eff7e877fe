"""Scrapy's CSV feed, safe to open in a spreadsheet."""

from typing import IO, Any

from scrapy.exporters import CsvItemExporter

from topicspider.results.exports.records import cell


class SpreadsheetExporter(CsvItemExporter):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        if options.get("encoding") in (None, "utf-8"):
            options["encoding"] = "utf-8-sig"  # without the BOM, Excel misreads all but ASCII
        super().__init__(file, **options)  # type: ignore[arg-type]

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return cell(super().serialize_field(field, name, value) if "serializer" in field else value)
