"""Judging many files, on several cores."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cache, partial

from llconform.validation.files import Validator
from llconform.validation.request import Request
from llconform.validation.results import Result


def results_of(
    paths: Sequence[str], request: Request
) -> Generator[list[Result] | OSError, None, None]:
    """For each file in order, its results or why it cannot be read."""
    # This also builds the implementation, or finds that it does not start, once for all workers.
    with Validator(request) as validator:
        if min(request.jobs, len(paths)) <= 1:
            yield from (_results(validator, path) for path in paths)
            return
    from llconform.validation.pool import mapped  # One small file does without it.

    jobs = min(request.jobs, len(paths))
    share = replace(request, jobs=request.jobs // jobs)
    yield from mapped(partial(_in_worker, share), paths, jobs)


def _results(validator: Validator, path: str) -> list[Result] | OSError:
    try:
        return validator.results(path)
    except OSError as error:
        return error


#: One for a worker's life. An idle implementation ends with it, when its input closes.
_validator = cache(Validator)


def _in_worker(request: Request, path: str) -> list[Result] | OSError:
    return _results(_validator(request), path)
