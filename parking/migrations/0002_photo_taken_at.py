from datetime import UTC, datetime

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("parking", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="referencephoto",
            name="taken_at",
            # Nothing tells how old the stored ones are, so they count as too old to show.
            field=models.DateTimeField(
                default=datetime(1970, 1, 1, tzinfo=UTC),
                help_text="Empty for a map file's likeness, which stands in until a frame comes.",
                null=True,
            ),
            preserve_default=False,
        ),
    ]
