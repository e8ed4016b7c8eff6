"""Put the book, the sheets and the manual into the wheel, where `mclib._sources` finds them."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ["_config.yml", "_toc.yml", "package.json", "package-lock.json", "chapters", "docs", "solutions"]


class IncludeCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # an editable install reads the checkout itself
            build_data["force_include"].update({name: f"mclib/_course/{name}" for name in COURSE})
