"""Who makes a model."""


def maker(model_id: str) -> str:
    """The part before the slash. OpenRouter starts an alias with a tilde."""
    return model_id.partition("/")[0].lower().removeprefix("~")
