"""The three ways to verify. Each gets the same signatures, and must give the same verdicts."""

from collections.abc import Mapping, Sequence

from ecgen.lab.checks.section import Section, Status, status_name, wrong_call
from ecgen.lab.checks.signatures import Signatures, Signed
from ecgen.lab.script import WORKSPACE, Argument, Batch, Object

_PREPARED = Object("prepared_key", "prepared")


def _expect_verdict(section: Section, case: Signed, function: str, *signer: Argument) -> None:
    arguments = (WORKSPACE, case.signature, *signer, case.digest, len(case.digest))
    if case.verdict == Status.OK:
        section.expect([], function, *arguments, what=case.what)
    else:
        section.refuse(case.verdict, case.what, function, *arguments)


def _if_thorough(section: Section, signatures: Signatures) -> list[Signed]:
    return [*signatures.edges(), *signatures.rare()] if section.thorough else []


def singly(section: Section) -> None:
    made = Signatures(section)
    cases = [*made.honest(), *made.out_of_range(), *made.doubling(), *made.around_n(), *made.by_bad_keys()]
    cases += [*made.out_of_range_with_no_key(), *made.rare(), *(made.edges() if section.thorough else ())]
    for case in cases:
        _expect_verdict(section, case, "verify", case.key, len(case.key))


def _last_addend(config: Mapping[str, int]) -> int:
    """The multiple of Q that a prepared key adds last when u2 = 1: column 0 of its comb's last block or couple.

    The comb writes 1 with digits of +1 and -1: the top one is +1, and all the others are -1.
    """
    if not config["KEY_TEETH"]:
        return 1
    columns, digits = config["KEY_COLUMNS"], config["KEY_DIGITS"]
    blocks = 2 if config.get("KEY_COUPLED") and config["KEY_BLOCKS"] % 2 == 0 else 1  # 0.1.0 had no couples
    places = range(digits - blocks * config["KEY_TEETH"] * columns, digits, columns)
    return sum(1 << place if place == digits - 1 else -(1 << place) for place in places)


def with_prepared_keys(section: Section) -> None:
    made = Signatures(section)
    doubling = made.doubling(_last_addend(section.folder.manifest["runtime"]["config"]))
    cases = [*made.honest(), *made.out_of_range(), *doubling, *made.around_n(), *_if_thorough(section, made)]
    for key in dict.fromkeys(case.key for case in cases):
        section.expect([], "prepare_key", WORKSPACE, _PREPARED, key, len(key))
        for case in cases:
            if case.key == key:
                _expect_verdict(section, case, "verify_prepared", _PREPARED)
    # The last good key must not live on.
    for case in made.by_bad_keys():
        section.refuse(case.verdict, case.what, "prepare_key", WORKSPACE, _PREPARED, case.key, len(case.key))
    section.expect_wiped(_PREPARED, "prepare_key", "keys that it must refuse")
    for refused in (case, *made.out_of_range_with_no_key()):
        _expect_verdict(section, refused, "verify_prepared", _PREPARED)


def _expect_batch(section: Section, cases: Sequence[Signed]) -> None:
    batch = Batch([(case.signature, case.key, case.digest) for case in cases])
    reply = section.script.call("verify_batch", WORKSPACE, batch)
    overall = Status.ERROR_SIGNATURE if any(case.verdict for case in cases) else Status.OK

    def fault() -> str:
        for index, case in enumerate(cases):
            result = int.from_bytes(reply.outputs[0][2 * index : 2 * index + 2], signed=True)
            if result != case.verdict:
                return f"gave {status_name(result)}, not {case.verdict.name}, to {case.what}"
        return wrong_call(reply, overall)

    section.require("verify_batch", f"a batch of {len(cases)}", fault)


def in_batches(section: Section) -> None:
    made = Signatures(section)
    cases = [*made.honest(), *made.around_n(), *_if_thorough(section, made)]
    doubling, out_of_range = list(made.doubling()), [*made.out_of_range(), *made.out_of_range_with_no_key()]
    _expect_batch(section, [])
    _expect_batch(section, [case for case in cases if case.verdict == Status.OK])
    _expect_batch(section, [case for case in cases if case.verdict != Status.OK])
    for case in out_of_range:  # alone, since one s of 0 mod n that got through would get its whole group refused
        _expect_batch(section, [case])
    # It is longer than the groups that share an inversion, and its bad items must not spoil the good ones at its ends.
    _expect_batch(section, [*doubling, *made.by_bad_keys(), *out_of_range, *doubling])
