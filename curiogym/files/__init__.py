"""Reading the text files and tables that users supply."""

from curiogym.files.rows import MISSING, FileRow, letters, words
from curiogym.files.sheets import MEGABYTE, Line, Sheet, is_workbook, read_sheets, read_text
from curiogym.files.tables import FileTable, find_table, parse_table, sole

__all__ = [
    "MEGABYTE",
    "MISSING",
    "FileRow",
    "FileTable",
    "Line",
    "Sheet",
    "find_table",
    "is_workbook",
    "letters",
    "parse_table",
    "read_sheets",
    "read_text",
    "sole",
    "words",
]
