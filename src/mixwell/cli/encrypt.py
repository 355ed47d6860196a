"""``mixwell encrypt``."""

from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Annotated

import typer

from mixwell.cli import keys, options, output, texts

if TYPE_CHECKING:
    from mixwell.cipher import Key

app = typer.Typer()


@app.command()
def encrypt(
    files: texts.Files = None,
    text: texts.Text = None,
    key: keys.Written = None,
    key_file: keys.Saved = None,
    kind: keys.Kind = "substitution",
    alphabet: keys.Alphabet = None,
    size: Annotated[
        int | None, typer.Option(metavar="N", help="A random key's homophones, keyword letters or columns.")
    ] = None,
    save_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the key, to a new file.")] = None,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
    seed: options.Seed = None,
) -> None:
    """Encipher a text, with a given key or a random one.

    These ciphers are for puzzles. They keep nothing secret.
    """
    import numpy as np

    from mixwell import cipher
    from mixwell.cipher.limits import check_text

    plains = [check_text(content) for _, content in texts.read_texts(files, text, encoding)]
    texts.check_output(save_key, files or ())
    if save_key and save_key.is_file():
        raise ValueError(
            f"{save_key} exists, and may hold the only key to a text; use it with --key-file, or remove it"
        )
    rng = np.random.default_rng(seed)
    given = keys.given_key(key, key_file, kind, alphabet)
    letters = keys.spelt_out(alphabet) if alphabet else _letters_of(plains)
    used = given if given is not None else cipher.random_key(letters, kind=kind, size=size, rng=rng)
    ciphertexts = [cipher.encrypt(plain, used, rng=rng) for plain in plains]
    if save_key:
        cipher.save_key(used, save_key)
    for ciphertext in ciphertexts:
        if as_json:
            output.answer_json({"ciphertext": ciphertext, "kind": used.kind, "key": used.as_json()})
        else:
            output.answer(ciphertext)
    if given is None and not save_key and not as_json:
        output.note(f"Key: {_as_typed(used, letters)}")


def _letters_of(plains: list[str]) -> str:
    """a to z, unless the texts are in another script, and whatever other letters they have: none is left in clear."""
    letters = {letter.lower()[0] for plain in plains for letter in set(plain) if letter.isalpha()}
    latin = set(ascii_lowercase)
    return "".join(sorted(letters | latin if letters & latin or len(letters) < 2 else letters))


def _as_typed(key: "Key", letters: str) -> str:
    """The options that give this key again, where there are such."""
    import shlex

    from mixwell.cipher import SubstitutionKey

    if key.kind == "homophonic":
        return f"{key} (to use it again, add --save-key)"
    typed = ["--key", "".join(key)] if isinstance(key, SubstitutionKey) else ["--kind", key.kind, "--key", str(key)]
    return shlex.join(typed + ["--alphabet", letters] * (letters != ascii_lowercase and key.kind != "columnar"))
