"""Turns settings into the options of each target, or into an error that lists the choices."""

import difflib
from collections.abc import Sequence

from ecgen.errors import InputError, UnfitError
from ecgen.model.cores import CORES
from ecgen.model.description import Description
from ecgen.model.hashes import HASHES, hashes_for_order
from ecgen.model.option import Option, Options, Setting
from ecgen.model.options import COMMON_OPTIONS, PARTS, USUAL_PARTS, parse_hashes

_SYNONYMS = {"true": "yes", "false": "no"}


def options_of(target: str) -> dict[str, Option]:
    return {option.key: option for option in (*COMMON_OPTIONS, *CORES[target].options)}


def all_options() -> dict[str, Option]:
    return {key: option for target in CORES for key, option in options_of(target).items()}


def parse_assignment(text: str) -> Setting:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set: expected KEY=VALUE, not {text!r}")
    return Setting(key.strip().lower(), value.strip(), "--set")


def canonical_value(setting: Setting, kind: str) -> str:
    """The value's one spelling. Refuses a key or value that no target knows for this kind of field."""
    known = all_options()
    if setting.key not in known:
        near = difflib.get_close_matches(setting.key, known, 1)
        hint = f"did you mean {near[0]}? " if near else ""
        raise InputError(f"{setting.origin}: unknown option {setting.key!r}; {hint}the options are {', '.join(known)}")
    option, value = known[setting.key], setting.value.strip()
    try:
        if option.parse:
            return option.parse(value)
        value = _SYNONYMS.get(value.lower(), value.lower())
        names = [choice.name for choice in option.choices if kind in choice.kinds]
        if value not in names:
            elsewhere = any(choice.name == value for choice in option.choices)
            raise ValueError(f"{f'for this {kind} field ' if elsewhere else ''}the choices are {', '.join(names)}")
    except ValueError as error:
        raise InputError(f"{setting.origin}: {setting.key} cannot be {setting.value[:80]!r}: {error}") from None
    return value


def check_settings_apply(settings: Sequence[Setting], targets: Sequence[str]) -> None:
    for setting in settings:
        owners = [target for target in CORES if setting.key in options_of(target)]
        if owners and not set(owners) & set(targets):
            raise InputError(
                f"{setting.origin}: option {setting.key} suits none of the targets being built; "
                f"the targets that have it are {', '.join(owners)}"
            )


def default_parts(description: Description) -> frozenset[str]:
    """All that apply, but for those that are built only on request."""
    return frozenset(USUAL_PARTS if description.curve else ["field"]).difference(dict(description.lacks))


def resolve(description: Description, target: str, overrides: Sequence[Setting] = ()) -> Options:
    """The later setting wins: the description's, its target's, then `overrides`. Other targets' keys are ignored."""
    known = options_of(target)
    defaults = {key: option.default for key, option in known.items()} | dict(CORES[target].defaults)
    defaults["prefix"] = description.name
    defaults["parts"] = ",".join(part for part in PARTS if part in default_parts(description))
    values, origins = dict(defaults), {}
    for setting in (*description.options, *description.targets.get(target, ()), *overrides):
        value = canonical_value(setting, description.field.kind)
        if setting.key in known:
            values[setting.key], origins[setting.key] = value, setting.origin
    if "mcuboot" in values["adapters"] and values["hashes"] == "auto" and description.form == "edwards":
        values["hashes"], origins["hashes"] = "sha256", origins["adapters"]  # MCUboot's hash of an image
    for chosen in (defaults, values):
        chosen["hashes"] = _built_hashes(description, values["parts"], chosen["hashes"])
    changed = {key: Setting(key, value, origins[key]) for key, value in values.items() if value != defaults[key]}
    if description.curve is None and "parts" in changed:
        raise InputError(f"{origins['parts']}: without a curve, the only part is field")
    lacks = dict(description.lacks)
    if description.form != "weierstrass":
        lacks["group"] = "points and scalars are offered only on Weierstrass curves"
    for part in reversed(values["parts"].split(",")):  # the last is the one that brings others
        if part in lacks:
            raise InputError(f"{origins['parts']}: this curve cannot have the part {part}: {lacks[part]}")
    if description.curve and description.curve.form == "edwards":
        # Which parts apply depends on the twist, so a folder names its own, and no reader has to work that out.
        changed["parts"] = Setting("parts", values["parts"], origins.get("parts", "the description"))
        if values["handshake"] != "noise":
            raise InputError(f"{origins['handshake']}: an Edwards curve has only the profile handshake=noise")
    options = Options(values, changed)
    if "compressed_keys" in changed and description.form == "weierstrass":
        readers = [f"the part {part}" for part in ("handshake", "group") if part in options.parts]
        readers += ["the adapter uecc"] * ("uecc" in options.adapters)
        if readers:
            raise InputError(f"{origins['compressed_keys']}: {readers[0]} needs compressed_keys=yes")
    for name in ("sha384", "sha512"):  # sha256=external is accepted in any build
        if name in changed and name not in values["hashes"].split(","):
            raise InputError(f"{origins[name]}: {name}=external needs {name} in the option hashes")
    for setting in changed.values():
        _check_timing(setting, known[setting.key], options, target)
    return options


def _built_hashes(description: Description, parts: str, asked: str) -> str:
    """ECDSA always has SHA-256, from which `sign` draws its nonces. EdDSA has its own, unless that is SHAKE256."""
    if description.curve is None or not {"sign", "verify"} & set(parts.split(",")):
        return "none" if asked == "auto" else asked
    if eddsa := description.curve.eddsa:
        names = [eddsa.hash, *asked.split(","), *(["sha256"] if "handshake" in parts.split(",") else [])]
        return ",".join(name for name in HASHES if name in names) or "none"
    if asked == "auto":
        return ",".join(hashes_for_order(description.curve.order.bit_length()))
    return "sha256" if asked == "none" else parse_hashes(f"sha256,{asked}")


def _check_timing(setting: Setting, option: Option, options: Options, target: str) -> None:
    for choice in option.choices:
        named = f"{setting.origin}: {setting.key}={setting.value}"
        if choice.name == setting.value and choice.leaks and options.constant_time:
            raise InputError(f"{named} takes time that depends on secrets, so it needs timing=variable")
        if choice.name == setting.value and choice.indexes_by_secret and not options.may_index_by_secret:
            raise UnfitError(
                f"{named} indexes a table by a secret, so on {target} it needs cache=no or timing=variable", setting.key
            )
