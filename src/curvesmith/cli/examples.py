"""The examples that `--help` ends with."""

_BY_COMMAND = {
    "gen": (
        "k163 --target atmega128 -o ecc/",
        "ecc.curve -o ecc/ --set api=ecdh --prefix ec",
        "ecc.curve -o ecc/ --check",
        "ecc.curve -o build/ecc --stamp build/ecc.stamp --depfile build/ecc.d",
    ),
    "check": ("ecc.curve", "k163"),
    "verify": ("ecc/", "ecc/ --object firmware.elf --junit proofs.xml"),
    "bench": (
        "k163 --target atmega128 --set 'mul=comb(window=3)'",
        "k233 --target cortex-m4 --only ecdh --profile",
    ),
    "explore": (
        "k163 --target atmega128 --vary mul --plot mul.svg",
        "b163 --model --costs add=1,mul=163,sqr=1,inv=163",
    ),
    "tune": (
        "k163 --target atmega128 --set api=ecdh --set max_flash=12000 -o tuned.curve",
        "ecc.curve --function ecdsa_verify --plot front.svg",
    ),
    "import": ("params.pem > ecc.curve", "certificate.der --name meter"),
    "arduino": ("k163 --target atmega328p --set api=ecdh -o ~/Arduino/libraries/k163",),
    "list": ("",),
    "completion": (
        "bash > ~/.local/share/bash-completion/completions/curvesmith",
        "fish > ~/.config/fish/completions/curvesmith.fish",
    ),
}
_FOREMOST = ("gen", "bench", "explore", "verify")


def examples(command: str | None) -> str:
    """A command's own, or without one, the first of each of the main commands."""
    if command is None:
        lines = [*(f"{name} {_BY_COMMAND[name][0]}" for name in _FOREMOST), "gen --help"]
    else:
        lines = [f"{command} {arguments}".rstrip() for arguments in _BY_COMMAND[command]]
    return "\n  curvesmith ".join(("examples:", *lines))
