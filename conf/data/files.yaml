# Your own documents. See docs/files.md.
defaults: [_shared, _self_]
_target_: docvecs.data.files.Files
name: files
max_words: 200000
path: null             # a file or a folder: the training split
test_path: null        # another: the test split
text: null             # a column's name, or several as [subject,body]; null: find it
label: null            # the same, or none to use no labels
id: null               # the same, or none to number the rows
encoding: null         # such as cp1252; null: detect it
separator: null        # one character, or comma, semicolon, tab, pipe or none; null: find it
quote: null            # around a cell: double, single or none; null: double, unless a TSV shows otherwise
header: null           # its row's number, or none; null: find it
sheet: null            # of a workbook
label_separator: null  # between several labels in one cell
