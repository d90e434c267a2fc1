"""The pages of the manual, and their code blocks."""

import re

from command_line import REPOSITORY

PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "reports/published/README.md",
    *sorted(REPOSITORY.glob("docs/**/*.md")),
]


def name_of(page):
    return str(page.relative_to(REPOSITORY))


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```$", (REPOSITORY / page).read_text(), re.S | re.M)
    return [text for kind, text in fenced if kind == language]
