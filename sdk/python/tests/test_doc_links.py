"""Every relative link in the Markdown leads to a file, and every anchor to a heading."""

import collections
import re
from urllib.parse import unquote, urlsplit

FENCE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.MULTILINE)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a number after a repeat."""
    seen = collections.Counter()
    for heading in re.findall(r"^#+ +(.+)", prose(page), re.MULTILINE):
        slug = re.sub(r"[^\w\- ]", "", LINK.sub("", heading).strip().lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def links(page):
    """Yield each relative link, the file that it names, and its anchor."""
    for inline, reference in LINK.findall(CODE.sub("", prose(page))):
        link = urlsplit(inline or reference)
        if not link.scheme:
            yield link.geturl(), (page.parent / unquote(link.path)).resolve() if link.path else page, link.fragment


def broken_links(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target))
    ]


def pages(root):
    found = [*root.glob("*.md")]
    for folder in root.iterdir():
        if folder.is_dir() and not folder.name.startswith(".") and folder.name != "node_modules":
            found += folder.rglob("*.md")
    return found


def test_links_and_anchors_resolve(root):
    assert [f"{page.relative_to(root)}: {link}" for page in pages(root) for link in broken_links(page)] == []


def test_every_page_and_picture_of_the_manual_is_linked(root):
    linked = {target for page in pages(root) for _, target, _ in links(page) if target != page}
    assert {path.resolve() for path in (root / "docs").rglob("*") if path.suffix in (".md", ".png")} - linked == set()


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Arduino C++\n## Twice\n## Twice\n```sh\n# comment\n[x](fenced.md)\n```\n`a[0](b)` [web](https://example.org)\n"
        "[a](#arduino-c) [`b`](page.md#twice-1) [c](#comment) ![d](gone.png) [e](page.md#twice-2)\n[f]: lost.md\n"
    )
    assert broken_links(page) == ["#comment", "gone.png", "page.md#twice-2", "lost.md"]
