"""Writes the HTML reports. Each is one file that needs nothing else to open."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined


def write_page(template: str, path: Path, **values: object) -> None:
    loader = PackageLoader("zotak_pi", "templates")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as page:
        page.writelines(templates.get_template(template).generate(values))
