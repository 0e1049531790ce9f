"""Writes the files of this folder with pandas, pyarrow, openpyxl and XlsxWriter, as users' own tools would."""
import datetime as dt
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.utils.datetime import CALENDAR_MAC_1904

ten = dt.datetime(2027, 1, 4, 10, 0, 0)

pq.write_table(pa.table({
    "name": ['say "hi", twice', None, "=1+1"],
    "x": [1.234, float("nan"), -2.5e-9],
    "single": pa.array([0.1, None, 3], pa.float32()),
    "id": pa.array([2**64 - 1, 0, 7], pa.uint64()),
    "small": pa.array([2**32 - 1, 0, 7], pa.uint32()),
    "price": pa.array([Decimal("-12.50"), None, Decimal("0.05")], pa.decimal128(20, 2)),
    "ok": [True, False, None],
    "day": [ten.date(), dt.date(1969, 12, 31), None],
    "local": pa.array([ten, None, ten], pa.timestamp("us")),
    "utc": pa.array([ten, None, dt.datetime(1969, 12, 31, 23, 59, 59, 500000)], pa.timestamp("ms", "UTC")),
}), "flat.parquet", row_group_size=2, store_schema=False)

pq.write_table(pa.table({"at": [ten]}), "spark.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

pq.write_table(pa.table({
    "user": [{"age": 30, "tags": ["a", "b"]}, None, {"age": None, "tags": []}],
    "edge": [[{"from": "a", "to": "b"}, {"from": "b", "to": None}], [], None],
    "grid": [[[1.5, 2], [], [3]], [None], [[None]]],
}), "nested.parquet", store_schema=False)

for name, epoch in ("plain.xlsx", None), ("mac.xlsx", CALENDAR_MAC_1904):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    sheet = book.active
    sheet.append(["share", "at", "day", "ok", "zip", "note"])
    sheet.append([0.123456789012345, ten, ten.date(), True, "00501", "date:1"])
    sheet.append([])
    sheet.append([1.234, dt.time(14, 30), None, False])
    sheet["A2"].number_format, sheet["B2"].number_format = "0%", "m/d/yy"
    book.create_sheet("Empty")
    if epoch:
        book.create_sheet("Notes").append(["remember"])
    book.save(name)

frame = pd.DataFrame({"x": [1, None, 3], "raw": [b"\xff\x00", None, b"a"]})
frame.to_parquet("gaps.parquet")
frame.iloc[:0].to_parquet("empty.parquet")
frame.iloc[[2, 0, 0]].to_parquet("indexed.parquet")

with pd.ExcelWriter("merged.xlsx", engine="xlsxwriter") as writer:
    pd.DataFrame({"site": ["a", "a", "b"], "day": [1, 2, 1], "x": [1.1, 2, 3]}).set_index(["site", "day"]).to_excel(writer, sheet_name="Data")
    sheet, style = writer.book.add_worksheet("Cells"), lambda code: writer.book.add_format({"num_format": code})
    sheet.write_rich_string("A1", "two ", writer.book.add_format({"bold": True}), "fonts")
    sheet.write("H1", "a\rb")
    sheet.write_formula("B1", "=1+2", value=3)
    sheet.write_formula("C1", "=1/0", value="#DIV/0!")
    sheet.write("D1", 1.5, style("[h]:mm"))
    sheet.write("E1", 2, style('0 "days";[Red]0'))
    sheet.write("G1", 59, style("[$-409]d\\-mmm"))
    sheet.hide()
    unsaved = writer.book.add_worksheet("Unsaved")
    unsaved.write_formula("B2", "=1+2")
    unsaved.hide()
