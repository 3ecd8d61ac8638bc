import { render } from "preact";
import { App } from "./app.tsx";
import { JournalApp } from "./journal/journal-app.tsx";

render(document.body.dataset["page"] === "journal" ? <JournalApp /> : <App />, document.body);
