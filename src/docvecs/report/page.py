"""One HTML file that holds its data, style and code, and can ask the network for nothing."""

import json
from importlib.resources import files
from string import Template
from typing import Any

from docvecs.disk.digests import key_of
from docvecs.strings import repaired


def page(name: str, data: dict[str, Any], scripts: list[str], library: str = "") -> str:
    """From the assets `name`.html, .css and .js, and those that all pages share. `scripts` run before its own."""

    def assets(*names: str) -> str:
        return "\n".join((files("docvecs.report") / "assets" / name).read_text("utf-8") for name in names)

    content = json.dumps(data | {"digest": key_of(data)}, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    return Template(assets("common.html")).substitute(
        name=name,
        style=assets("common.css", f"{name}.css"),
        body=assets(f"{name}.html"),
        library=library,
        data=repaired(content).replace("<", r"\u003c"),  # with no "<", nothing in the data can end its script element
        script=assets("common.js", "point_map.js", *scripts, f"{name}.js"),
    )
