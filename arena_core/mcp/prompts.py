"""Tools for the prompt library."""

from arena_core.mcp.replies import as_json, explained
from arena_core.mcp.tools import Limit, Tools
from arena_core.services import prompts


class PromptTools(Tools):
    @explained()
    def list_prompts(
        self, search: str | None = None, tag: str | None = None, limit: Limit = 20
    ) -> str:
        """The prompts of the library, without their text."""
        found = prompts.find(search, tag, limit)
        rows = [{k: v for k, v in one.wire().items() if k != "body"} for one in found.prompts]
        return as_json({"total": found.total, "prompts": rows})

    @explained()
    def get_prompt(self, id: str, version: int | None = None, label: str | None = None) -> str:
        """A library prompt by id or name: its latest version, a numbered one or a labelled one."""
        return as_json(prompts.get(id, version, label).wire())
