"""Drives the Compare tab inside TensorBoard's page."""

import base64
import csv
import io
import json
import re
from pathlib import Path
from urllib.parse import quote

import numpy as np
from harness import wait_for
from PIL import Image
from playwright.sync_api import expect

TAB = "projector_compare"
FRAME = f"iframe[src*={TAB}]"
ROW_OF = "({ point }) => document.querySelector('compare-view').scene.loaded.get('row').numbers[point]"
NEXT_FRAME = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"

expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, page, tensorboard_frame=None, own_frame=None):
        self.page = page
        self.frame = own_frame or (tensorboard_frame or page).wait_for_selector(FRAME).content_frame()
        self.views = self.frame.locator("compare-view:visible")

    def open(self, run, **state):
        """Load the tab afresh. TensorBoard's own page stays, since it takes seconds."""
        address = f"#{TAB}" + "".join(
            f"&compare.{key}={quote(str(value))}" for key, value in {"run": run, **state}.items()
        )
        self.frame.goto("about:blank")
        self.page.evaluate("address => history.replaceState(history.state, '', address)", address)
        self.page.mouse.move(0, 0)
        self.frame.goto(f"{self.page.url.partition('#')[0]}data/plugin_entry.html?name={TAB}")
        return self.ready()

    def ready(self):
        expect(self.frame.locator("main")).to_have_attribute("aria-busy", "false")
        expect(self.frame.locator("figure:not([hidden]) [aria-busy=true]")).to_have_count(0)
        self.frame.evaluate("() => document.querySelector('compare-view')?.store.settled()")
        return self

    def state(self, expression):
        """Evaluate JavaScript over the `scene` and the store's `values`, once they have settled."""
        return self.ready().views.first.evaluate(f"({{ scene, store: {{ values }} }}) => {expression}")

    def control(self, label):
        return self.frame.get_by_label(label, exact=True)

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def choose(self, label, option):
        self.control(label).select_option(label=option)
        self.ready()

    def view(self, name):
        return View(self.page, self.frame.get_by_role("application", name=name, exact=True))

    def items(self, group):
        return self.frame.get_by_role("group", name=group, exact=True).locator("button")

    def rows(self, group, marked=""):
        """The rows of the points in a section of the inspector, which is opened if need be."""
        title, _, run = group.partition(" of ")
        section = self.frame.locator(
            f"details:has(summary b:text-is('{title}'))" + f":has(.run:text-is('{run}'))" * bool(run)
        )
        if section.get_attribute("open") is None:
            section.locator("summary").click()
        return self.items(group).evaluate_all(f"items => items.filter(item => item.matches('*{marked}')).map({ROW_OF})")

    @property
    def lines(self):
        return self.frame.get_by_role("grid").locator(".item")

    def cells(self, line):
        names = self.frame.get_by_role("columnheader").all_text_contents()
        return dict(zip(names, line.get_by_role("gridcell").all_text_contents(), strict=True))

    def listed(self):
        """The rows of the whole table. Those of its lines that exist are checked to be a stretch of them."""
        rows = self.state(f"Array.from(values.listed, point => ({ROW_OF})({{ point }}))")
        made = self.lines.evaluate_all(f"lines => lines.map({ROW_OF})")
        assert bool(made) == bool(rows)
        assert not made or made == rows[rows.index(made[0]) :][: len(made)]
        return rows

    def inspected(self, row):
        """The inspector's columns, once it shows this row."""
        facts = self.frame.locator(".inspector dl")
        expect(facts.locator("dt:text-is('row') + dd")).to_have_text(str(row))
        return dict(zip(*(facts.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))

    def legend(self, name="Legend"):
        """Each entry's count and colour, by its name."""
        entries = (
            self.ready()
            .items(name)
            .evaluate_all(
                "entries => entries.map(({ children: [swatch, name, count] }) =>"
                " [name.textContent, count.textContent, swatch.style.color])"
            )
        )
        return {name: (int(count), np.array(re.findall(r"\d+", color), int)) for name, count, color in entries}

    def download(self, button="Download CSV"):
        with self.page.expect_download() as download:
            self.button(button).click()
        with Path(download.value.path()).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


class View:
    def __init__(self, page, element):
        self.page = page
        self.element = element

    def pixels(self):
        """Where each point is, in CSS pixels from the view's corner."""
        every = "view => JSON.stringify(Array.from({ length: view.scene.extent }, (_, point) => view.pixelOf(point)))"
        return np.array(json.loads(self.element.evaluate(every)), float)

    def picture(self):
        return canvas_picture(self.element.locator("canvas"))

    def colors_at(self, pixels):
        return self.picture()[pixels[:, 1].astype(int), pixels[:, 0].astype(int)]

    def annotations(self):
        self.element.evaluate(NEXT_FRAME)
        return self.element.evaluate("view => view.annotations")

    def move_to(self, pixel):
        box = self.element.bounding_box()
        self.page.mouse.move(box["x"] + pixel[0], box["y"] + pixel[1])

    def click(self, pixel):
        self.move_to(pixel)
        self.page.mouse.down()
        self.page.mouse.up()

    def drag(self, pixels):
        self.move_to(pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.move_to(pixel)
        self.page.mouse.up()
        self.page.mouse.move(0, 0)

    def lasso(self, corners):
        self.page.keyboard.down("Shift")
        self.drag(corners)
        self.page.keyboard.up("Shift")

    def zoom(self, pixel, wheel):
        before = self.element.evaluate("view => view.frame.zoom")
        self.move_to(pixel)
        self.page.mouse.wheel(0, -wheel)
        eventually(lambda: self.element.evaluate("view => view.frame.zoom") != before)
        self.page.mouse.move(0, 0)


def canvas_picture(canvas):
    canvas.evaluate(NEXT_FRAME)
    encoded = canvas.evaluate("canvas => canvas.toDataURL()")
    return decoded_picture(encoded)


def decoded_picture(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB"), int)


def eventually(condition):
    wait_for(condition, "the page to catch up", seconds=30)


def gaps(pixels):
    """Each point's distance from the nearest other."""
    distances = np.linalg.norm(pixels[:, None] - pixels, axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances.min(axis=1)


def likeness(first, second):
    return np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]
