"""Driving the web app and the report."""

import http.client
import json
from urllib.parse import urlsplit

from helpers import expect


def fetch(app, path, body=None, **headers):
    connection = http.client.HTTPConnection(
        "127.0.0.1", urlsplit(app.url).port, timeout=30
    )
    kind = {} if body is None else {"Content-Type": "application/json"}
    connection.request(
        "POST" if kind else "GET", path, body and json.dumps(body), kind | headers
    )
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def sign_in(visit, address, name):
    page = visit(address)
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type(f"{name}\n")
    expect(page.locator("#tally")).to_be_visible()
    return page


def listed(page):
    """The ids in a report's list of items."""
    return page.locator(".item > summary > b").all_inner_texts()
