"""Find the words that are used in a term's place.

1. `reading`: read the term's passages, those most like them, and an even sample of the corpus.
2. `contexts`: score each use of each word by the log-likelihood ratio of its contexts under the term's: the one and two
   tokens on either side, a window of eight, and its passage's likeness to the term's.
3. `evidence`: fit each word with a mixture, in which some share of its documents is in the term's place. So an ordinary
   word keeps its own uses. A small subset is marked down, since it could be chance.
4. `ranking`: weigh that with the signs from `respellings` and `statements`.
"""
