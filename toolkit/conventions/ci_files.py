"""The files that tell a CI service what to run, often with the repository's secrets at hand."""

import re

_CI_FILE = re.compile(
    r"""(?ix)
    ^\.(?:github|gitea|forgejo)/(?:workflows|actions)/
    | ^\.(?:ci|circleci|buildkite|woodpecker|teamcity|semaphore|tekton|builds|azure-pipelines)/
    | ^\.gitlab/(?:ci/|[^/]*\.ya?ml$)
    | (?:^|/)(?:Jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml)$
    | (?:^|/)\.?(?:travis|drone|cirrus|woodpecker|appveyor|cloudbuild|buildspec|action
        |(?:azure|bitbucket)-pipelines[^/]*)\.ya?ml$
    """
)


def is_ci_file(path: str) -> bool:
    return bool(_CI_FILE.search(path))
