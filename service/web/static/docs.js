// The API's description. If the explorer was opened in this tab, "Try it out" has its token.
import { token } from "./core/token.js";

const docs = SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  onComplete: () => token() && docs.preauthorizeApiKey("token", token()),
});
