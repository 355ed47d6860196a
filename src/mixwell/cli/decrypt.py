"""``mixwell decrypt``."""

import typer

from mixwell.cli import keys, options, output, texts

app = typer.Typer()


@app.command()
def decrypt(
    files: texts.Files = None,
    text: texts.Text = None,
    key: keys.Written = None,
    key_file: keys.Saved = None,
    kind: keys.Kind = "substitution",
    alphabet: keys.Alphabet = None,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Decipher a text whose key you have."""
    from mixwell import cipher

    given = keys.given_key(key, key_file, kind, alphabet)
    if given is None:
        raise ValueError("give --key or --key-file; without the key, use `mixwell crack`")
    for plaintext in [cipher.decrypt(content, given) for _, content in texts.read_texts(files, text, encoding)]:
        if as_json:
            output.answer_json({"plaintext": plaintext})
        else:
            output.answer(plaintext)
