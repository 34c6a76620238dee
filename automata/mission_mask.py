"""The mask of one mission."""

from actors.runtime.mission_guard import policy_of
from actors.runtime.site import Site
from projections.mission import Mission
from toolkit.files import write_whole
from toolkit.secrets.mask import Mask
from toolkit.secrets.project_mask import less_tracked, secrets_of
from toolkit.secrets.tracked import head_of


def mask_of(site: Site, mission: Mission) -> Mask:
    roots = dict.fromkeys((site.tree(mission), site.root))
    names = secrets_of(roots, site.environment, policy_of(site, mission))
    return less_tracked(names, site.root, mission.delivery.onto or _first_head(site, mission))


def _first_head(site: Site, mission: Mission) -> str:
    """HEAD as it was before the mission's first step, since an agent can commit a secret."""
    note = site.state_dir / "heads" / mission.id
    if not note.exists():
        write_whole(note, head_of(site.root).encode())
    return note.read_text()
