"""The choices of the graph's commands, apart from the code that needs heavy imports."""

from typing import Literal

Engine = Literal["adjacency", "gds"]
Method = Literal["eigenvector", "tfidf", "word2vec", "jlh"]
Period = Literal["auto", "day", "week", "month", "quarter", "year"]
StructureMethod = Literal["pagerank", "betweenness"]
GraphFormat = Literal["graphml", "gexf", "parquet", "neo4j"]
