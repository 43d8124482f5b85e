"""Banking77 (Casanueva et al., 2020; PolyAI, CC BY 4.0): customers' questions to a bank, in 77 intents."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.archives import damaged, fetch
from docvecs.data.corpus import Corpus

COMMIT = "57ec275d8078af65b7731c2a98be812d844a6d6b"
URL = f"https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/{COMMIT}/banking_data/"
SHA256 = {
    "train": "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    "test": "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
}


@dataclass(eq=False, kw_only=True)
class Banking77(Corpus):
    is_public = True

    def sources(self) -> list[Path]:
        return [fetch(f"banking77-{split}.csv", f"{URL}{split}.csv", sha256) for split, sha256 in SHA256.items()]

    def read(self) -> Iterator[pl.DataFrame]:
        for split, path in zip(SHA256, self.sources(), strict=True):
            try:
                rows = pl.read_csv(path.absolute(), columns=["text", "category"], infer_schema=False, glob=False)
            except pl.exceptions.PolarsError as error:
                raise damaged(path, "it is no CSV file with the columns text and category") from error
            yield rows.with_row_index(offset=1).select(
                "text", id=pl.format(f"{split}/{{}}", "index"), labels=pl.concat_list("category"), split=pl.lit(split)
            )
