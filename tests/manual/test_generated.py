import re
import subprocess

import pytest

from docs.generate.pages import DOCS, generated_files
from tests.support import ROOT

PAGES = [
    *ROOT.glob("*.md"),
    *DOCS.glob("*.md"),
    *(ROOT / each / "README.md" for each in ("firmware", "hardware", "models")),
]


@pytest.mark.parametrize(("name", "text"), generated_files().items(), ids=generated_files())
def test_generated_files_are_up_to_date(name, text):
    assert (DOCS / name).read_text() == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (target := page.parent / path).exists()
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text().lower().replace(".", "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_blocks_that_no_test_can_run_name_real_targets_and_files(page):
    blocks = "".join(re.findall(r"```bash\n(.*?)```", page.read_text(), re.S))
    subprocess.run(["bash", "-n"], input=blocks, text=True, check=True)
    for target in re.findall(r"\bmake ([a-z-]+)", blocks):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
    for name in re.findall(r"[\w/]+\.(?:sh|py)\b", blocks):
        assert (ROOT / name).exists() or (page.parent / name).exists()
