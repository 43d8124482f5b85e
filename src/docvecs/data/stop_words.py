"""The SMART system's stop list (Salton and Buckley), which the MLDV paper removes."""

from pathlib import Path

from docvecs.data.archives import fetch

# This copy starts with eight more lines, such as 'll, which no text of letters alone can match.
URL = "https://raw.githubusercontent.com/turian/pytextpreprocess/c32e62f81c76b3faad0d46329957ecf060b4b787/english.stop"
SHA256 = "e6b62fd83673b034159309736592e7065fb68c5945a8f573b8b1959799e96e0d"


def stop_list() -> Path:
    return fetch("smart-stopwords.txt", URL, SHA256)


def stop_words() -> set[str]:
    return set(stop_list().read_text("latin-1").split())
