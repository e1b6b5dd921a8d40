"""What `--vary` takes, and what the command refuses before it builds anything."""

import pytest

from curvesmith.dsl import load
from curvesmith.explore.axes import read_axes
from curvesmith.keys import CHOICE_KEYS, Family
from curvesmith.targets import TARGETS


@pytest.mark.parametrize(
    ("arguments", "axes"),
    [
        (["word", "timing"], {"word": "8|16|32|64", "timing": "constant|variable"}),
        (["Language,extensions"], {"language": "asm|c", "extensions": "none"}),
        (["target"], {"target": "|".join([*TARGETS, "mote"])}),
        (["extensions", "target=xscale"], {"extensions": "none|mulgf", "target": "xscale"}),
        (["cache", "memory_latency=0,auto"], {"cache": "none|present", "memory_latency": "0|auto"}),
        (["target=ATmega128,atmega128"], {"target": "atmega128"}),
        (["api=field,(point,field)"], {"api": "field|field, point"}),
        (["max_ram=0x100,256,auto"], {"max_ram": "256|auto"}),
        (
            ["mul=holes, karatsuba(depth=1,base=comb(window=2))"],
            {"mul": "holes|karatsuba(depth = 1, base = comb(window = 2))"},
        ),
    ],
)
def test_values_are_split_and_spelled_one_way(spec, arguments, axes):
    assert {a.key: "|".join(a.values) for a in read_axes(arguments, load(spec))} == axes


@pytest.mark.parametrize("key", ["mul", "sqr", "reduce", "inv", "coordinates", "scalar"])
def test_a_bare_key_takes_every_value(spec, key):
    (axis,) = read_axes([key], load(spec), families=[Family.BINARY])
    names = {value.partition("(")[0] for value in axis.values}
    assert names == {value.name for value in CHOICE_KEYS[key].of(Family.BINARY).values}


def test_a_bare_key_takes_each_window(spec):
    (axis,) = read_axes(["scalar"], load(spec))
    assert {f"tnaf(window = {window})" for window in range(2, 7)} < set(axis.values)


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("", 2, "nothing to compare"),
        ("--vary mull", 1, "did you mean `mul`?"),
        ("--vary =3", 1, "has no key"),
        ("--vary mul=holes,hols", 1, "did you mean `holes`?"),
        ("--vary mul=comb(window=9)", 1, "1..8"),
        ("--vary mul=comb(window=2", 1, "--vary:1"),
        ("--vary mul=holes;sqr=spread", 1, "--vary:1"),
        ("--vary target=z80", 1, "no target named"),
        ("--vary mul=holes,", 2, "empty value"),
        ("--vary dcache_size --target xscale", 2, "dcache_size=8192,16384"),
        ("--vary dcache_ways=3 --target xscale", 1, "cannot be `3`"),
        ("--vary max_ram", 2, "needs its values"),
        ("--vary mul --vary mul=holes", 2, "varied twice"),
        ("--vary mul --set mul=holes", 2, "both varied and fixed"),
        ("--vary target --target c", 2, "both varied and fixed"),
        ("--vary mul sqr inv scalar", 2, "the most is 2,000"),
        ("--vary mul --set wrod=8", 1, "did you mean `word`?"),
        ("--vary mul --set word", 2, "KEY=VALUE"),
        ("--vary mul --kernel other", 1, "no kernel named"),
        ("--vary mul --json --csv", 2, "not allowed"),
        ("--vary mul --plot notes.txt", 2, ".svg"),
        ("--vary mul --costs add=1,mul=1,sqr=1", 2, "--model"),
        ("--model --plot a.svg", 2, "needs sizes"),
        ("--model --costs add=1", 2, "lacks mul, sqr"),
        ("--model --costs add=1,mul=0,sqr=1", 2, "must be a number"),
        ("--model --costs add=nan,mul=1,sqr=1", 2, "must be a number"),
        ("--model --costs add=1,mul=inf,sqr=1", 2, "must be a number"),
        ("--model --costs add=1,add=2", 2, "twice"),
        ("--model --costs div=1", 2, "not 'div'"),
        ("--model --set api=field", 1, "multiplies none"),
        ("--model --costs add=1,mul=9,sqr=1 --set inv=eea", 1, "give `inv`"),
    ],
)
def test_bad_input_is_refused_with_a_way_out(explore, arguments, code, said):
    exit_code, out, err = explore("k163", *arguments.split())
    assert (exit_code, out) == (code, "")
    assert said in err
