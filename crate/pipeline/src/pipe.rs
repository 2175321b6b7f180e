//! Connected processors whose open outputs all have one header.

use headrace_columns::{Chunk, Header};

use crate::routing::{Concat, Fork, Null, Resize};
use crate::sources::SourceFromChunks;
use crate::{Processor, Source};

/// An output port of a processor in a pipe.
#[derive(Clone, Copy)]
pub(crate) struct Stream {
    pub node: usize,
    pub port: usize,
    pub columns: usize,
}

impl Stream {
    pub fn shifted(self, nodes: usize) -> Stream {
        Stream { node: self.node + nodes, ..self }
    }
}

pub(crate) struct PipeNode {
    pub processor: Box<dyn Processor>,
    pub inputs: Vec<Stream>,
    pub output_count: usize,
    /// The plan step that added it.
    pub step: Option<usize>,
}

pub struct Pipe {
    pub(crate) header: Header,
    /// Producers come before their consumers.
    pub(crate) nodes: Vec<PipeNode>,
    pub(crate) streams: Vec<Stream>,
}

impl Pipe {
    /// A stream for each source, or one empty stream if there are none.
    pub fn new(header: Header, mut sources: Vec<Box<dyn Processor>>) -> Pipe {
        if sources.is_empty() {
            sources.push(Box::new(Null("NullSource")));
        }
        let mut pipe = Pipe { header, nodes: Vec::new(), streams: Vec::new() };
        pipe.streams = sources.into_iter().map(|source| pipe.add_node(source, Vec::new(), 1)[0]).collect();
        pipe
    }

    /// One stream with no rows.
    pub fn empty(header: Header) -> Pipe {
        Pipe::new(header, Vec::new())
    }

    pub fn from_chunks(header: Header, chunks: Vec<Chunk>) -> Pipe {
        Pipe::new(header, vec![SourceFromChunks(chunks.into_iter()).into_processor()])
    }

    /// The streams of one or more pipes side by side, under the first one's header.
    pub fn unite(pipes: Vec<Pipe>) -> Pipe {
        let unite_two = |mut united: Pipe, pipe| {
            let streams = united.absorb(pipe);
            united.streams.extend(streams);
            united
        };
        pipes.into_iter().reduce(unite_two).expect("there is a pipe to unite")
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Gives the same columns other names, or other types of the same physical form.
    pub fn set_header(&mut self, header: Header) {
        assert_eq!(header.len(), self.header.len());
        self.header = header;
    }

    pub fn stream_count(&self) -> usize {
        self.streams.len()
    }

    /// Appends a processor of one input and one output to each stream. `header` is that of their output.
    pub fn add_per_stream(&mut self, header: Header, mut make: impl FnMut() -> Box<dyn Processor>) {
        self.header = header;
        (0..self.streams.len()).for_each(|stream| self.extend_stream(stream, make()));
    }

    /// Appends one processor that has all the streams as its inputs.
    pub fn add_transform(&mut self, header: Header, processor: Box<dyn Processor>, outputs: usize) {
        self.header = header;
        let inputs = std::mem::take(&mut self.streams);
        self.streams = self.add_node(processor, inputs, outputs);
    }

    /// Changes the number of streams. Chunks go to whichever is free, so order is lost.
    pub fn resize(&mut self, streams: usize) {
        if streams != self.streams.len() {
            self.add_barrier(streams);
        }
    }

    /// Like [`Self::resize`], even to the same number: no stream after it ends until all before it have.
    pub fn add_barrier(&mut self, streams: usize) {
        self.add_transform(self.header.clone(), Box::new(Resize::default()), streams.max(1));
    }

    /// Makes one stream that reads the present ones in turn.
    pub fn concat(&mut self) {
        if self.streams.len() > 1 {
            self.add_transform(self.header.clone(), Box::new(Concat::default()), 1);
        }
    }

    /// Makes streams that each get every chunk. They move in step, so they must all be read at once.
    pub fn fork(&mut self, copies: usize) {
        self.resize(1);
        self.add_transform(self.header.clone(), Box::new(Fork), copies);
    }

    /// Puts each processor inside another.
    pub fn wrap_processors(&mut self, wrap: &dyn Fn(Box<dyn Processor>) -> Box<dyn Processor>) {
        let nodes = std::mem::take(&mut self.nodes).into_iter();
        self.nodes = nodes.map(|node| PipeNode { processor: wrap(node.processor), ..node }).collect();
    }

    pub(crate) fn extend_stream(&mut self, stream: usize, processor: Box<dyn Processor>) {
        self.streams[stream] = self.add_node(processor, vec![self.streams[stream]], 1)[0];
    }

    /// The outputs have the pipe's present header.
    pub(crate) fn add_node(&mut self, processor: Box<dyn Processor>, inputs: Vec<Stream>, count: usize) -> Vec<Stream> {
        let node = self.nodes.len();
        self.nodes.push(PipeNode { processor, inputs, output_count: count, step: None });
        (0..count).map(|port| Stream { node, port, columns: self.header.len() }).collect()
    }

    /// Takes over another pipe's processors, and gives its streams.
    pub(crate) fn absorb(&mut self, other: Pipe) -> Vec<Stream> {
        let shift = self.nodes.len();
        for mut node in other.nodes {
            node.inputs.iter_mut().for_each(|input| *input = input.shifted(shift));
            self.nodes.push(node);
        }
        other.streams.into_iter().map(|stream| stream.shifted(shift)).collect()
    }
}
