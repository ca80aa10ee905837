import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Turn a PEM bundle of certificate authorities into a Java trust store: java TrustStore.java BUNDLE STORE */
class TrustStore {
    public static void main(String[] paths) throws Exception {
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        try (var bundle = new FileInputStream(paths[0])) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
        }
        try (var file = new FileOutputStream(paths[1])) {
            store.store(file, "changeit".toCharArray());
        }
    }
}
