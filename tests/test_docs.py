"""The docs' links, anchors and source paths lead somewhere."""

import re

import pytest

from tests.support.paths import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")
FOLDERS = "actors|adapters|automata|benchmarks|docs|events|examples|projections|tests|toolkit"
PATH = re.compile(rf"`((?:{FOLDERS})/[\w./-]*(?:/|\.\w+))`")
BENCHMARK = re.compile(r"\bbenchmarks\.(\w+)")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for path, anchor in LINK.findall(prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{path}#{anchor}"


def missing_paths(page):
    text = prose(page)
    paths = [*PATH.findall(text), *(f"benchmarks/{name}.py" for name in BENCHMARK.findall(text))]
    return [path for path in paths if "NAME" not in path and not (ROOT / path).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_anchor_and_source_path_exists(page):
    assert [*broken_links(page), *missing_paths(page)] == []
