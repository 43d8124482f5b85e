"""How much a file may hold. Each limit is far above real use, and listed in docs/files.md."""

# A gzip may expand to the larger of these two, so real text of any size streams.
MAX_GZIP_BYTES = 500_000_000
MAX_GZIP_RATIO = 200
MAX_WHOLE_FILE_BYTES = 250_000_000  # for formats that cannot be streamed
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_MARKUP_BYTES = 50_000_000  # of HTML, a Word file or a PDF's page, which take many times as much memory
MAX_HTML_DEPTH = MAX_PDF_PAGES = 10_000
MAX_SHEET_CELLS = 50_000_000

FRAME_ROWS = 10_000
FRAME_BYTES = 32_000_000
