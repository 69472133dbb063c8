"""Put the starter study, which is the repository's root, into wheels, for `lab init`."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STARTER = ("fixtures", "voices", "prefixes", "templates", "preregistration.md")


class StarterHook(BuildHookInterface):
    def initialize(self, version, build_data):
        # An editable install reads the checkout. A copy in site-packages would only go stale.
        if version != "editable":
            build_data["force_include"].update({name: f"lab/starter/{name}" for name in STARTER})
