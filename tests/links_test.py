#!/usr/bin/env python3
"""Every link in the manual, and every page that the code names, leads somewhere."""
import re
import subprocess
import unittest

from black_box import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.S | re.M)


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


def links_of(page):
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose_of(page)) if not link.startswith("https://")]


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


class LinksTest(unittest.TestCase):
    def test_links_of_the_manual(self):
        self.assertEqual([f"{page.name}: {link}" for page in PAGES for link in links_of(page) if not leads_somewhere(link, page)], [])

    def test_the_readme_lists_every_page(self):
        table = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in table], [])

    @unittest.skipUnless((ROOT / ".git").exists(), "git tells the sources from what was built")
    def test_pages_that_the_code_names(self):
        named = subprocess.check_output(["git", "grep", "-Ioh", r"docs/[a-z-]*\.md[#a-z-]*"], cwd=ROOT, text=True).split()
        self.assertEqual([link for link in set(named) if not leads_somewhere(link, ROOT / "README.md")], [])


if __name__ == "__main__":
    unittest.main()
