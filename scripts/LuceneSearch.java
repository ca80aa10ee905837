import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.queryparser.classic.ParseException;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;

/** Answers lucene_jars.py, a line for a line. A line is words parted by commas, each as its UTF-8 in hexadecimal. */
public class LuceneSearch {
    private static final HexFormat HEX = HexFormat.of();
    private static final Analyzer ANALYSER = new StandardAnalyzer();
    private static IndexSearcher searcher;

    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            List<String> words = Arrays.stream(line.split(",", -1)).map(word -> new String(HEX.parseHex(word), UTF_8)).toList();
            List<String> reply = new ArrayList<>(List.of("ok"));
            try {
                switch (words.get(0)) {
                    case "index" -> index(words.get(1), words.subList(2, words.size()));
                    case "search" -> search(words.get(1), reply);
                    default -> analyse(words.get(1), reply);
                }
            } catch (ParseException | IndexSearcher.TooManyClauses error) {
                reply = List.of(error.toString());
            }
            System.out.println(String.join(",", reply.stream().map(word -> HEX.formatHex(word.getBytes(UTF_8))).toList()));
        }
    }

    private static void index(String field, List<String> texts) throws IOException {
        Directory directory = new ByteBuffersDirectory();
        try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(ANALYSER))) {
            for (int place = 0; place < texts.size(); place++) {
                Field text = new TextField(field, texts.get(place), Field.Store.NO);
                writer.addDocument(List.of(text, new StoredField("place", String.valueOf(place))));
            }
        }
        searcher = new IndexSearcher(DirectoryReader.open(directory));
    }

    private static void search(String text, List<String> places) throws IOException, ParseException {
        Query query = new QueryParser("no such field", ANALYSER).parse(text);
        for (ScoreDoc hit : searcher.search(query, Integer.MAX_VALUE).scoreDocs) {
            places.add(searcher.storedFields().document(hit.doc).get("place"));
        }
    }

    private static void analyse(String text, List<String> tokens) throws IOException {
        try (TokenStream stream = ANALYSER.tokenStream("", text)) {
            CharTermAttribute token = stream.addAttribute(CharTermAttribute.class);
            stream.reset();
            while (stream.incrementToken()) {
                tokens.add(token.toString());
            }
            stream.end();
        }
    }
}
