from brain.core.scopes.kinds import outline_of

PLAN = """\
---
title: Plan
---
# Plan

## Backend
```sh
# not a heading
```
### The `API`
routes

Frontend
--------
pages

> ## Quoted

## Notes
one
## Notes
two
"""


def outline(text=PLAN):
    return outline_of(text.encode(), "plan.md")


def test_headings_are_those_of_commonmark():
    titles = [section.title for section in outline().parts]
    assert titles == ["Plan", "Backend", "The API", "Frontend", "Notes", "Notes"]


def test_a_section_includes_its_subsections():
    (text,) = outline().text_of("backend")
    assert text.endswith("### The `API`\nroutes")
    assert outline().relatives_of("backend") == ("plan", "theapi")


def test_a_repeated_heading_names_every_section_that_has_it():
    assert outline().text_of("notes") == ("## Notes\none", "## Notes\ntwo")


def test_a_bom_and_crlf_change_nothing():
    windows = outline("\ufeff" + PLAN.replace("\n", "\r\n"))
    assert windows.text_of("frontend") == outline().text_of("frontend")


def test_edits_inside_and_outside_sections_are_told_apart():
    def stays_in_backend(old, new):
        return outline().differs_only_in(outline(PLAN.replace(old, new)), {"backend"})

    assert stays_in_backend("routes", "more routes")
    assert stays_in_backend("## Backend", "## Server")
    assert not stays_in_backend("pages", "more pages")
    assert not stays_in_backend("title: Plan", "title: Mine")
