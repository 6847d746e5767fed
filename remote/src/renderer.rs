//! A client's own renderer and GPU process, behind a blank page.

use std::sync::Arc;

use browserlab_protocol::inspect::{Answer, Ask};
use browserlab_protocol::message::Output;
use browserlab_protocol::remote::{Replay, Replayed};
use browserlab_session::{Failure, LivePage, Options, Page, Update};
use tokio::sync::mpsc;

use crate::server::Shared;

pub(crate) enum News {
    Replayed(Arc<Replayed>),
    /// A page stops warning after a hundred.
    Warning(String),
    Failed(String),
}

/// Dropping it kills both processes.
pub(crate) struct Renderer {
    page: LivePage,
    pub(crate) news: mpsc::UnboundedReceiver<News>,
}

impl Renderer {
    pub(crate) fn start(shared: &Shared) -> Self {
        let mut options = Options::default();
        let config = &mut options.config;
        config.limits_memory_mib = shared.options.quotas.memory_mib;
        // Nobody would read its trace.
        [
            config.trace_loading,
            config.trace_script,
            config.trace_rendering,
            config.trace_paint,
            config.trace_gpu,
        ] = [false; 5];
        config.trace_buffer_kib = 16;
        let (tell, news) = mpsc::unbounded_channel();
        let blank = Page::from_memory("blank.html", Vec::new());
        let page = shared.session.open(blank, options, move |update| {
            news_of(update).into_iter().for_each(|news| drop(tell.send(news)));
        });
        Self { page, news }
    }

    pub(crate) fn replay(&self, replay: Replay) {
        self.page.ask(Ask::Replay(replay));
    }
}

fn news_of(update: &Update) -> Option<News> {
    Some(match update {
        Update::Answer(Answer::Replayed(replayed)) => {
            replayed.clone().map_or_else(News::Failed, News::Replayed)
        }
        Update::Output(Output::Warning(text)) => News::Warning(text.clone()),
        Update::Ended(Err(Failure::MemoryCap { cap_mib })) => {
            News::Failed(format!("it has passed its quota of {cap_mib} MiB of memory"))
        }
        Update::Ended(Err(failure)) => News::Failed(failure.to_string()),
        _ => return None,
    })
}
