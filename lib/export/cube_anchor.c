/* CubeLib's reader takes only this order, this spelling, and no comments or empty-element tags. */
#include "lib/export/cube.h"

#include "lib/export/names.h"

#include <string.h>

static void add_element(GString *xml, const char *tag, const char *text)
{
    g_autofree char *escaped = name_for_xml(text);
    g_string_append_printf(xml, "<%s>%s</%s>", tag, escaped, tag);
}

static void add_metrics(GString *xml, const GArray *metrics)
{
    g_string_append(xml, "<metrics>\n");
    for (guint i = 0; i < metrics->len; i++) {
        const Metric *metric = &g_array_index(metrics, Metric, i);
        g_string_append_printf(xml, "<metric id=\"%u\" type=\"%s\">", i,
                               metric->cell == CELL_TIME ? "INCLUSIVE" : "EXCLUSIVE");
        add_element(xml, "disp_name", metric->title);
        add_element(xml, "uniq_name", metric->name);
        g_string_append_printf(xml, "<dtype>%s</dtype><uom>%s</uom><url></url>", metric->type,
                               metric->unit);
        add_element(xml, "descr", metric->title);
        g_string_append(xml, "</metric>\n");
    }
    g_string_append(xml, "</metrics>\n");
}

/* The program is region 0. */
static void add_regions(GString *xml, const Run *run)
{
    for (guint i = 0; i <= run->functions->len; i++) {
        const RunFunction *function = i ? run->functions->pdata[i - 1] : nullptr;
        g_autofree char *library = name_for_xml(function ? function->library->name : "");
        g_string_append_printf(xml, "<region id=\"%u\" mod=\"%s\" begin=\"-1\" end=\"-1\">", i,
                               library);
        add_element(xml, "name", function ? function->name : run->program_name);
        add_element(xml, "mangled_name", function ? function->symbol : run->program_name);
        g_string_append_printf(
            xml, "<paradigm>%s%s</paradigm><role>%s</role><url></url><descr></descr></region>\n",
            function ? "libwrap:" : "user", library, function ? "wrapper" : "function");
    }
}

static void add_nodes(GString *xml, const GPtrArray *nodes)
{
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];
        const unsigned next = i + 1 < nodes->len ? ((const Node *)nodes->pdata[i + 1])->depth : 0;
        g_autofree char *file =
            node->site && node->site->file ? name_for_xml(node->site->file) : nullptr;
        g_string_append_printf(xml, "<cnode id=\"%u\"", i);
        if (file)
            g_string_append_printf(xml, " line=\"%d\" mod=\"%s\"", node->site->line, file);
        g_string_append_printf(xml, " calleeId=\"%u\">\n",
                               node->function ? node->function->number + 1 : 0);
        for (unsigned depth = next; depth <= node->depth; depth++)
            g_string_append(xml, "</cnode>\n");
    }
}

static void add_system(GString *xml, const Run *run, const GArray *locations)
{
    const Location *all = (const void *)locations->data;
    g_string_append(
        xml, "<system>\n<systemtreenode Id=\"0\"><name>machine</name><class>machine</class>\n");
    for (guint i = 0, hosts = 0, groups = 0; i < locations->len; i++) {
        const bool is_last = i + 1 == locations->len;
        g_autofree char *process = name_of_process(run, all[i].member, all[i].process);
        if (!i || strcmp(all[i].host, all[i - 1].host) != 0) {
            g_string_append_printf(xml, "<systemtreenode Id=\"%u\">", ++hosts);
            add_element(xml, "name", all[i].host);
            g_string_append(xml, "<class>node</class>\n");
        }
        if (!i || all[i].process != all[i - 1].process)
            g_string_append_printf(
                xml,
                "<locationgroup Id=\"%u\"><name>%s</name><rank>%u</rank><type>process</type>\n",
                groups++, process,
                all[i].member.rank == WRAP_NO_RANK ? all[i].process : all[i].member.rank);
        g_string_append_printf(xml,
                               "<location Id=\"%u\"><name>thread "
                               "%u</name><rank>%u</rank><type>thread</type></location>\n",
                               i, all[i].member.thread, all[i].member.thread);
        if (is_last || all[i].process != all[i + 1].process)
            g_string_append(xml, "</locationgroup>\n");
        if (is_last || strcmp(all[i].host, all[i + 1].host) != 0)
            g_string_append(xml, "</systemtreenode>\n");
    }
    g_string_append(xml, "</systemtreenode>\n<topologies></topologies>\n</system>\n");
}

GString *cube_anchor(const Run *run, const GArray *metrics, const GArray *locations,
                     const GPtrArray *nodes)
{
    GString *xml =
        g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n"
                     "<attr key=\"Creator\" value=\"wrapcc " WRAP_VERSION
                     "\"/>\n<doc><mirrors></mirrors></doc>\n");
    add_metrics(xml, metrics);
    g_string_append(xml, "<program>\n");
    add_regions(xml, run);
    add_nodes(xml, nodes);
    g_string_append(xml, "</program>\n");
    add_system(xml, run, locations);
    return g_string_append(xml, "</cube>\n");
}
