import pytest

from toolkit.checkouts.copied import copy_ignored
from toolkit.errors import SetupError
from toolkit.git.repository import Repository


@pytest.mark.parametrize("pattern", ["", ".", "../secret", "/etc"])
def test_a_pattern_that_names_nothing_inside_the_repository_is_a_set_up_error(tmp_path, pattern):
    repository = Repository(tmp_path, tmp_path / ".git")
    with pytest.raises(SetupError, match="copy_files"):
        copy_ignored(repository, repository, (pattern,))
