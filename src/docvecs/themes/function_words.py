"""Words that carry grammar and not meaning, for each language."""

from functools import cache

import stopwordsiso

from docvecs.text.tokenizer import Tokenizer

# The library's English list would also take "computer", "order", "top up" and a thousand more.
ENGLISH = """
    a about above after again against all almost already also although always am among an and another any anybody anyone
    anything anyway anywhere are aren't around as at be because been before being below between both but by can can't
    cannot could couldn't did didn't do does doesn't doing don't done during each either else etc even ever every few
    for from get gets getting go goes going got had hadn't has hasn't have haven't having he he'd he'll her here hers
    herself hi him himself his how however i i'm i've if in into is isn't it it's its itself just let like many may me
    might mine more most much must my myself need neither never no nor not nothing now of often oh ok on once one only
    onto or other others our ours ourselves over per please quite rather really said same say says several shall she
    should shouldn't since so some someone something sometimes still such than thank thanks that the their theirs them
    themselves then there therefore these they they're thing things this those though through thus to too toward
    towards under until upon us use used using very via want was wasn't we well were weren't what whatever when where
    whether which while who whom whose why will with within without won't would wouldn't yes yet you your yours yourself
"""


@cache
def function_words() -> list[frozenset[str]]:
    """As the default tokenizer reads them. English comes first, and is in every list, since all languages quote it."""
    others = (" ".join(stopwordsiso.stopwords(code)) for code in sorted(stopwordsiso.langs() - {"en"}))
    return [frozenset(Tokenizer().words(f"{ENGLISH} {text}")) for text in ("", *others)]
