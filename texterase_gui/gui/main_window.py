"""The editor's main window, which creates the controller, workers, actions and widgets, and connects them."""

from typing import override

from PySide6.QtCore import QByteArray, QEvent, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QGridLayout, QMainWindow, QStackedWidget, QWidget

from texterase_gui.documents.document import Document
from texterase_gui.documents.marks_store import MarksStore
from texterase_gui.gui.actions.commands import EditorCommands
from texterase_gui.gui.actions.definitions import ActionContext, build_action_specs
from texterase_gui.gui.actions.menus import add_menus, add_toolbars
from texterase_gui.gui.actions.registry import ActionRegistry
from texterase_gui.gui.actions.shortcut_dialog import create_shortcut_dialog
from texterase_gui.gui.canvas.canvas import Canvas
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.dialogs import ask_question, format_list, show_message
from texterase_gui.gui.common.preferences import Preferences
from texterase_gui.gui.files.exporter import Exporter
from texterase_gui.gui.files.opener import Opener
from texterase_gui.gui.panels.filmstrip import Filmstrip
from texterase_gui.gui.panels.inspector import Inspector
from texterase_gui.gui.panels.status_bar import StatusBar
from texterase_gui.gui.panels.welcome_page import WelcomePage
from texterase_gui.gui.workers.erase_worker import EraseWorker
from texterase_gui.gui.workers.load_worker import LoadWorker
from texterase_gui.gui.workers.scan_worker import ScanWorker
from texterase_gui.marks.erase_settings import EraseSettings


class MainWindow(QMainWindow):
    def __init__(self, store: MarksStore) -> None:
        super().__init__()
        self._preferences = preferences = Preferences.load()
        erase_settings = EraseSettings(engine=preferences.engine, finish=preferences.finish)
        self.controller = controller = EditorController(self, store, preferences.kinds, erase_settings)
        self.load_worker = LoadWorker(controller)
        self.erase_worker = EraseWorker(controller)
        self.scan_worker = ScanWorker(controller)
        self.canvas = Canvas(controller, self.load_worker)
        self.filmstrip = Filmstrip(controller)
        self.commands = EditorCommands(controller, self.canvas, self.erase_worker)
        self.exporter = Exporter(self, controller)
        self.opener = Opener(self, controller, preferences, self.canvas.finish_gesture)
        self.action_registry = self._create_action_registry()
        self.welcome_page = WelcomePage(self.action_registry)
        self._page_stack = QStackedWidget()
        self._last_notified_document: Document | None = None
        # Slots run in connection order, and the inspector reads the checked states that `_update_window` sets.
        for signal in (
            controller.document_changed,
            controller.current_changed,
            controller.selection_changed,
            self.canvas.tool_changed,
            self.canvas.view_changed,
        ):
            signal.connect(self._update_window)
        self.inspector = Inspector(controller, self.canvas, self.action_registry)
        self.status_bar = StatusBar(controller, self.canvas, self.action_registry["cancel"])
        self._build_layout()
        controller.error_message.connect(lambda message: show_message(self, message))
        self.filmstrip.clicked.connect(lambda index: self.commands.show_photo(index.row()))
        self.canvas.set_tool(preferences.tool)
        self.canvas.set_brush_size(preferences.size)

    def shut_down(self) -> None:
        """Cancel every job, wait for pending saves of marks, and save the preferences."""
        job_queues = self.scan_worker.queue, self.filmstrip.job_queue, self.load_worker.queue
        for job_queue in job_queues:
            job_queue.cancel_all()
        self.controller.shut_down()
        for job_queue in job_queues:
            job_queue.shut_down()
        self._save_preferences()

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.opener.can_open_mime_data(event.mimeData()):
            event.acceptProposedAction()

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open_mime_data(event.mimeData())

    @override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow() and not self.exporter.is_busy:
            self.load_worker.sync_loaded_photos()
        super().changeEvent(event)

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        self.canvas.finish_gesture()
        if self._confirm_close():
            self.shut_down()
        else:
            event.ignore()

    def _create_action_registry(self) -> ActionRegistry:
        context = ActionContext(
            window=self,
            controller=self.controller,
            canvas=self.canvas,
            commands=self.commands,
            opener=self.opener,
            exporter=self.exporter,
            erase_worker=self.erase_worker,
            search_or_erase=self._search_or_erase,
            focus_search_field=self._focus_search_field,
            show_shortcut_dialog=self._show_shortcut_dialog,
        )
        return ActionRegistry(self, build_action_specs(context), self._commit_typed_input, self._update_window)

    def _build_layout(self) -> None:
        self._page_stack.addWidget(self.welcome_page)
        self._page_stack.addWidget(self.canvas)
        self.setCentralWidget(QWidget())
        grid = QGridLayout(self.centralWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self._page_stack, 0, 0)
        grid.addWidget(self.filmstrip, 1, 0)
        grid.addWidget(self.inspector, 0, 1, 2, 1)
        add_menus(self, self.action_registry, self.opener.populate_recent_menu)
        add_toolbars(self, self.action_registry)
        self.setStatusBar(self.status_bar)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * 0.88)
        self.restoreGeometry(QByteArray.fromBase64(self._preferences.geometry.encode()))

    def _update_window(self) -> None:
        """Update the action states, the title and the visible page, and show the current document's notices."""
        self.action_registry.update_states()
        document = self.controller.current_document
        # Qt treats "[*]" in a title as the modified-state placeholder; doubling it escapes it.
        self.setWindowTitle(f"{document} – texterase".replace("[*]", "[*][*]") if document else "texterase")
        if document is None or (document.error and not document.photo):
            self.welcome_page.update_labels(document)
            self._page_stack.setCurrentWidget(self.welcome_page)
        elif self._page_stack.currentWidget() is not self.canvas:
            self._page_stack.setCurrentWidget(self.canvas)
            self.canvas.setFocus()
        if document and document.photo:
            self._show_notices(document, document.photo.notes)

    def _show_notices(self, document: Document, photo_notes: tuple[str, ...]) -> None:
        if self._last_notified_document is not document and photo_notes:
            self.controller.status_message.emit(" ".join(photo_notes))
        self._last_notified_document = document
        if notice := self.controller.pop_notice(document):
            show_message(self, notice)

    def _search_or_erase(self) -> None:
        """Handle Enter: search if the search field has focus and contains text, otherwise erase."""
        search_field = self.inspector.search_field
        search_text = search_field.text().strip() if self.focusWidget() is search_field else ""
        self.canvas.setFocus()
        if search_text:
            search_field.clear()
            self.commands.mark_search_matches(search_text)
        else:
            self.commands.erase_pending_marks()

    def _commit_typed_input(self) -> None:
        """Apply a growth that is typed but not entered. A shortcut or a button does not take the spin box's focus."""
        self.inspector.growth_spin_box.interpretText()

    def _focus_search_field(self) -> None:
        self.inspector.search_field.setFocus()

    def _show_shortcut_dialog(self) -> None:
        create_shortcut_dialog(self, self.action_registry).show()

    def _confirm_close(self) -> bool:
        """Return whether the window may close. Prompt first if an export is running or marks are unexported."""
        if self.exporter.is_busy:
            return bool(ask_question(self, "An export is still running.", "", "Stop it and quit", is_destructive=True))
        documents = self.controller.collection.documents
        unexported_documents = [document for document in documents if document.has_unexported_work]
        if not unexported_documents:
            return True
        headline = format_list("Marked, and not exported", [str(document) for document in unexported_documents])
        if all(map(self.controller.is_persisted, unexported_documents)):
            detail = "The marks are saved, and return when you open the photo again."
        else:
            detail = "These marks are not saved, and will be lost."
        response = ask_question(self, headline, detail, "Export…", "Quit")
        if response == "Export…":
            action_name = "export_all" if len(self.controller.collection.documents) > 1 else "export"
            QTimer.singleShot(0, self.action_registry[action_name].trigger)
        return response == "Quit"

    def _save_preferences(self) -> None:
        Preferences.model_validate(
            {
                "tool": self.canvas.tool_name,
                "size": self.canvas.brush_size,
                "engine": self.controller.erase_settings.engine,
                "finish": self.controller.erase_settings.finish,
                "kinds": self.controller.collection.kinds,
                "geometry": bytes(self.saveGeometry().toBase64().data()).decode(),
                "recent": self._preferences.recent,
            }
        ).save()
