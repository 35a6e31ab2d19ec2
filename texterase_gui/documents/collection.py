"""The open documents and the search criteria that apply to all of them."""

from dataclasses import dataclass

from texterase_gui.documents.document import Document
from texterase_gui.documents.search import SearchCriteria, TextSearch


@dataclass(frozen=True, eq=False)
class DocumentCollection:
    """Immutable: `EditorController` replaces it when the documents, `kinds` or `searches` change."""

    documents: tuple[Document, ...]
    kinds: tuple[str, ...]
    searches: tuple[TextSearch, ...] = ()

    @property
    def search_criteria(self) -> SearchCriteria:
        return SearchCriteria(self.kinds, self.searches)
