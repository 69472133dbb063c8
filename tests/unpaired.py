"""Studies whose plans have no twins."""

from bench.simulated_sets import Plans, with_plans
from lab.study.save import save_study
from tests.scripted import make_study


def unpaired_study(pairs=0, hold=0, ship=0, words=True, **options):
    study = make_study(pairs + hold + ship, **options)
    study = with_plans(study, list(study.pairs), Plans(pairs, hold, ship))
    bare = {name: pair.model_copy(update={"flaw_words": ()}) for name, pair in study.pairs.items()}
    return study if words else study.model_copy(update={"pairs": bare})


def fixtures_only(root, study):
    """A folder as a user's import leaves it."""
    save_study(study, root.with_name(f"{root.name}-whole"))
    root.mkdir()
    (root.with_name(f"{root.name}-whole") / "fixtures").rename(root / "fixtures")
    return root
