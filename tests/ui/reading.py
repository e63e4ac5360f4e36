"""Reading a page of results in AppTest."""

import json
import re


def words(app):
    """All the text on the page, without the escapes that keep it from being Markdown."""
    assert not app.exception
    kinds = ("title", "header", "subheader", "markdown", "caption", "text", "code")
    kinds += ("info", "warning", "error")
    said = "\n".join(one.value for kind in kinds for one in getattr(app, kind))
    assert "Something went wrong" not in said
    return re.sub(r"\\(.)", r"\1", said)


def columns(frame):
    """A table's values, by the titles that its reader sees."""
    config = json.loads(frame.proto.columns)
    return {config[name]["label"]: list(values) for name, values in frame.value.items()}


def tab(app, title, page="run"):
    app.session_state[f"{page} tab"] = title
    return app.run()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def labels(app):
    return [button.label for button in app.button]
